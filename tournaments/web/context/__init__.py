"""What every route shares: the contest, who is asking, and how often they may."""
