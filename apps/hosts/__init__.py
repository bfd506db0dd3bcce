"""The programs that agents run in. Each has a module with one `Host`, and none holds a rule.

A host's module turns its payloads into the gate's events, and the gate's answer into a reply that
it understands. It also says where its settings are, and which events start the hook. `entry` is
that hook, `registry` lists the hosts, and `setup/` puts the hook into their settings.
"""
