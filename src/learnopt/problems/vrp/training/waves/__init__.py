"""Training the policy of waves."""
