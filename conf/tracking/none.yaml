# nlusift run model=slot_gated tracking=none
_target_: nlusift.runs.tracking.settings.TrackingSettings
name: none
