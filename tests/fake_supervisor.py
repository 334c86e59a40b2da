"""Stand-ins for the Supervisor's lock, which refuses a restart until its last job is over.

The real one lets go at its next poll. These let go after two refusals, so no test is timed.
"""

from support import write

REFUSAL = "Another job is running for job group home_assistant_core"
# Takes Home Assistant's restart over, as its hassio integration does, at every start.
INTEGRATION = {
    "custom_components/supervisor_lock/manifest.json": {
        "domain": "supervisor_lock",
        "name": "Lock",
        "version": "1.0",
    },
    "custom_components/supervisor_lock/__init__.py": f"""
        from homeassistant.components.homeassistant import async_set_stop_handler


        async def async_setup(hass, config):
            refusals = [RuntimeError("{REFUSAL}")] * 2

            async def restart(hass, restart):
                if refusals:
                    raise refusals.pop()
                async_set_stop_handler(hass)
                await hass.services.async_call("homeassistant", "restart")

            async_set_stop_handler(hass, restart)
            return True
        """,
}


def command(folder, refusals=2, error=REFUSAL):
    """Writes `ha` in a folder. Each call adds `refused` or `done` to the file that it gives."""
    script = f"""\
        #!/bin/sh
        log={folder}/calls
        [ "$*" = "core restart" ] || exit 0
        if [ "$(wc -l <"$log")" -ge {refusals} ]; then echo done >>"$log"; exit 0; fi
        echo refused >>"$log"
        echo "Error: {error}" >&2
        exit 1
        """
    (write(folder, {"ha": script, "calls": ""}) / "ha").chmod(0o755)
    return folder / "calls"
