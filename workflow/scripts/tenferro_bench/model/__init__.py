"""The records that the stages pass on."""
