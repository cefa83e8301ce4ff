"""The executors that share blocks among several referees, on one machine or many."""
