"""`apply --copy-to`: the kept samples of a plan, written again in their sources' own formats."""
