"""`--method auto`: the stages, their shares of the time, and the paired runs that judge them."""
