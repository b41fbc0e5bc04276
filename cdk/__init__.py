"""The AWS stack: one construct for each job."""
