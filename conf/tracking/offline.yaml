# nlusift run model=slot_gated tracking=offline
_target_: nlusift.runs.tracking.settings.TrackingSettings
name: offline
project: nlusift
