# nlusift run model=slot_gated logger=wandb tracking=online
# W&B needs no logger: the group tracking owns the job's run, and sends it every curve.
{}
