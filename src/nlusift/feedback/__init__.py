"""From interaction logs to weak labels and defect rates; the traffic simulator."""
