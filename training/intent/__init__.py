"""Trains the one adapter that serves the gate and the router."""
