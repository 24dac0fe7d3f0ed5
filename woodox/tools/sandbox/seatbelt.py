"""A policy as a Seatbelt profile. Paths go in as parameters, so none can be read as a rule."""

from woodox.tools.copy import Copy
from woodox.tools.sandbox.policy import Policy

_RULES = {
    "write": "(allow file-read* file-write* (subpath {path}))",
    "read": "(allow file-read* (subpath {path}))\n(deny file-write* (subpath {path}))",
    "hide": "(deny file-read-data file-write* (subpath {path}))",
}
_BASE = """(version 1)
(allow default)
(deny file-write*)
(allow file-write* (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(deny network*)
(deny appleevent-send)
(deny mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc")
  (global-name "com.apple.coreservices.launchservicesd") (global-name "com.apple.lsd.open"))
(deny signal)
(allow signal (target same-sandbox))"""
_NETWORK = """(allow network* (local ip) (remote ip))
(allow network-outbound (literal "/private/var/run/mDNSResponder"))"""


def seatbelt(policy: Policy, copy: Copy | None = None) -> list[str]:
    access = dict(policy.rules)
    if copy:
        # The copy borrows through links, which must not be a way to change the original.
        access = {
            path: "read" if rule == "write" and path.is_relative_to(policy.workspace) else rule
            for path, rule in access.items()
        }
        lenders = set(copy.lenders(policy.workspace).values())
        access |= dict.fromkeys(lenders, "read")
        access[copy.folder.resolve()] = policy.access(policy.workspace)
    # The last rule that matches wins, so deeper paths come later.
    paths = sorted(access, key=lambda path: len(path.parts))
    rules = [_RULES[access[path]].format(path=f'(param "P{n}")') for n, path in enumerate(paths)]
    profile = "\n".join([_BASE, *rules, *[_NETWORK] * policy.network])
    parameters = [f"-DP{n}={path}" for n, path in enumerate(paths)]
    return ["/usr/bin/sandbox-exec", "-p", profile, *parameters, "--"]
