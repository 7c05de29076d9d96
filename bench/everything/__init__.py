"""Every public operation, through every interface, at every size."""
