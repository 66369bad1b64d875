# nlusift reproduce demo launcher=basic
_target_: nlusift.runs.launch.Launcher
name: basic
