"""The fifth stage: what a turn adds up to, for whom, and against what is usual for them."""
