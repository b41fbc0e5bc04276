"""The numerical methods behind the analyses: arrays in, arrays out."""
