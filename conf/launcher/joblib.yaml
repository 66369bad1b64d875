# nlusift reproduce demo launcher=joblib launcher.n_jobs=2
_target_: nlusift.runs.launch.JoblibLauncher
name: joblib
n_jobs: 2  # they share the cores evenly, and the GPU if there is one
