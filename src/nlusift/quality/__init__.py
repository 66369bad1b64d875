"""What is wrong with labelled rows. The scores are functions of plain arrays, so they work with any model."""
