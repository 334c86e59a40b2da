"""The types that Home Assistant's frontend can build, as of its release 20261125.5."""

from hassay.ha.domains import names

LISTED_FOR = (2026, 12)

BUILT_IN = {
    "view": names("masonry panel sections sidebar"),
    "section": names("grid"),
    "card": names(
        """alarm-panel alert area button calendar clock conditional date discovered-devices
        distribution empty-state energy-carbon-consumed-gauge energy-compare energy-date-selection
        energy-devices-detail-graph energy-devices-graph energy-distribution energy-gas-graph
        energy-grid-balance energy-grid-neutrality-gauge energy-sankey
        energy-self-sufficiency-gauge energy-solar-consumed-gauge energy-solar-graph
        energy-sources-table energy-usage-graph energy-water-graph entities entity entity-button
        entity-filter error gas-flow-sankey gas-sankey gauge glance grid heading history-graph
        home-summary horizontal-stack humidifier iframe light logbook map markdown media-control
        picture picture-elements picture-entity picture-glance plant-status power-sankey
        power-sources-graph recovery-mode repairs section sensor shopping-list shortcut starting
        statistic statistics-graph thermostat tile timer-list todo-list toggle-group updates
        vertical-stack water-flow-sankey water-sankey weather-forecast"""
    ),
    "badge": names(
        """alert entity entity-filter error gas-total power-total shortcut state-label
        water-total"""
    ),
    "heading badge": names("button entity error"),
    "row": names(
        """attribute button button-entity buttons call-service cast climate-entity conditional
        cover-entity date-entity datetime-entity divider event-entity fan-entity group-entity
        humidifier-entity input-button-entity input-datetime-entity input-number-entity
        input-select-entity input-text-entity lock-entity media-player-entity number-entity
        perform-action scene-entity script-entity section select-entity sensor-entity
        simple-entity text text-entity time-entity timer-entity toggle-entity update-entity
        valve-entity weather-entity weblink"""
    ),
    "element": names(
        """action-button conditional icon image service-button state-badge state-icon
        state-label"""
    ),
    "feature": names(
        """alarm-modes area-controls bar-gauge button climate-fan-modes climate-hvac-modes
        climate-preset-modes climate-swing-horizontal-modes climate-swing-modes counter-actions
        cover-open-close cover-position cover-position-favorite cover-tilt cover-tilt-favorite
        cover-tilt-position date-set fan-direction fan-oscillate fan-preset-modes fan-speed
        humidifier-modes humidifier-toggle lawn-mower-commands light-brightness light-color
        light-color-favorites light-color-temp light-effect lock-commands lock-open-door
        media-player-playback media-player-sound-mode media-player-source
        media-player-volume-buttons media-player-volume-slider numeric-input
        precipitation-forecast select-options target-humidity target-temperature
        temperature-forecast timer-actions timer-presets toggle trend-graph update-actions
        vacuum-commands vacuum-fan-speed valve-open-close valve-position valve-position-favorite
        water-heater-operation-modes"""
    ),
    "header or footer": names("buttons graph picture"),
}

# The frontend of this release, and so of those before it, lacks these.
EARLIER = (2026, 6)
ADDED_SINCE_EARLIER = {
    "card": names("alert date gas-flow-sankey gas-sankey timer-list"),
    "badge": names("alert"),
    "row": names("fan-entity"),
    "feature": names("light-color light-effect timer-actions timer-presets vacuum-fan-speed"),
}
