"""The player's side: the game dials it on this computer, and it talks to the hub."""
