# nlusift run runtime.device=cpu runtime.threads=4
_target_: nlusift.models.settings.RuntimeSettings
device: auto  # auto, cpu or cuda
precision: auto  # of training: auto (mixed bf16 where the hardware has it and it is faster), fp32 or bf16
threads: null
batch_tokens: null  # subword tokens in a batch of prediction; null: 2,048 on a CPU and 16,384 on a GPU
progress: true
