# nlusift reproduce demo launcher=basic
_target_: nlusift.study.launch.Launcher
name: basic
