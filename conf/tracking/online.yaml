# nlusift run -m model=slot_gated seed=0,1 tracking=online tracking.entity=my-team
_target_: nlusift.runs.tracking_settings.TrackingSettings
name: online
project: nlusift
entity: null
view: false
group: null  # null: the runs that differ in their seed alone
tags: []
