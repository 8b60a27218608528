"""How well a predicted spectrum explains a measured one."""
