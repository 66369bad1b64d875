# nlusift run callbacks=none
{}
