# nlusift run model=slot_gated tracking=offline
_target_: nlusift.runs.tracking_settings.TrackingSettings
name: offline
project: nlusift
group: null  # null: the runs that differ in their seed alone
tags: []
