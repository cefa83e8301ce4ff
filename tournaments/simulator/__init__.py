"""The simulator as a gRPC service, which a bot starts as its own child.

It is given only what that bot was sent, so it knows no hidden card. Clients start it by this
package's name, so the name cannot change.
"""

import os
import sys

# It inherits that bot's search path, but needs Croupier's own versions of the libraries.
sys.path[:] = [folder for folder in sys.path if folder != os.environ.get("CROUPIER_PACKAGES")]
