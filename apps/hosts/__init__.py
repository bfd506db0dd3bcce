"""The programs that agents run in. Each has a translator, and none holds a rule.

A translator turns its host's payload into the gate's events, and the gate's answer into the reply
that its host understands. `entry` is the hook that calls them. `places` says where each host keeps
its settings, and `setup/` puts the hooks there.
"""
