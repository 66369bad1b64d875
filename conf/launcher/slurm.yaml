# nlusift reproduce selection-table2 scale=paper launcher=slurm launcher.partition=gpu launcher.gpus_per_node=1
_target_: nlusift.runs.launch.SlurmLauncher
name: slurm
timeout_min: 1440
max_num_timeout: 3  # a job that runs out of time is queued again, and goes on from its last epoch
cpus_per_task: 2
gpus_per_node: null
mem_gb: null
partition: null
account: null
array_parallelism: 256
