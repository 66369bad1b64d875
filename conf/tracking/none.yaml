# nlusift run model=slot_gated tracking=none
_target_: nlusift.runs.tracking_settings.TrackingSettings
name: none
