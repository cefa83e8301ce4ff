"""The parameters that the bot was started with."""

import json
import os
from collections.abc import Mapping
from typing import Any

params: Mapping[str, Any] = json.loads(os.environ.get("CROUPIER_PARAMS", "{}"))
"""From `[params]` in `bot.toml` or the tournament file, or from `mybot:name=value`."""
