"""The alternatives, each as a competent user would write it. None of them imports nlusift."""
