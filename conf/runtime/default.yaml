# nlusift run runtime.device=cpu runtime.threads=4
_target_: nlusift.models.settings.RuntimeSettings
device: auto  # auto, cpu or cuda
precision: auto  # auto (mixed bf16 on a GPU that has it), fp32 or bf16
threads: null
progress: true
