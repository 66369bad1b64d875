_target_: acme_nlu.dataset.Greetings
name: greetings
