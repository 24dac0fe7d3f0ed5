"""The memory tiers: the L0 log, the L1 digest, the L2 blackboard and L3 projections."""
