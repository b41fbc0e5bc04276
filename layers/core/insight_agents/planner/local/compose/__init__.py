"""Builds a plan from resolved spans. Each step takes the spans that it can account for."""
