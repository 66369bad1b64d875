# nlusift run model=slot_gated tracking=none
_target_: nlusift.study.tracking.settings.TrackingSettings
name: none
