# nlusift run logger=none
{}
