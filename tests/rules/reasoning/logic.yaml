# Under each rule's id, what gives that one finding. Under `clean`, what gives none.
# A case is the keys of an automation, or else a package.

impossible-condition:
  night as two sun conditions:
    conditions: [{condition: sun, after: sunset}, {condition: sun, before: sunrise}]
  night as two sun conditions with offsets:
    condition:
      - and:
          - {condition: sun, after: sunset, after_offset: "-01:00:00"}
          - {condition: sun, before: sunrise, before_offset: "00:30:00"}
  night as two times:
    conditions: [{condition: time, after: "22:00"}, {condition: time, before: "06:00:00"}]
  two weekdays at once:
    conditions: [{condition: time, weekday: sat}, {condition: time, weekday: [sun]}]
  above over below:
    conditions: {condition: numeric_state, entity_id: sensor.house_power, above: 90, below: 10}
  ranges that do not meet:
    conditions:
      - {condition: numeric_state, entity_id: sensor.house_power, above: 90}
      - "{{ states('sensor.house_power') | float(0) < 10 }}"
  two states at once:
    conditions:
      - {condition: state, entity_id: sensor.washer_status, state: idle}
      - {condition: state, entity_id: sensor.washer_status, state: [done, washing]}
  a state and its opposite:
    conditions:
      - {condition: state, entity_id: light.hall, state: "on"}
      - not: [{condition: state, entity_id: light.hall, state: "on"}]
  against a state trigger in old spelling:
    trigger: {platform: state, entity_id: binary_sensor.hall_motion, to: "on"}
    condition: {condition: template, value_template: "{{ is_state('binary_sensor.hall_motion', 'off') }}"}
  the state that the trigger has left:
    triggers: {trigger: state, entity_id: lock.front_door, from: locked}
    conditions: {condition: state, entity_id: lock.front_door, state: locked}
  held for longer than the trigger:
    triggers: {trigger: state, entity_id: cover.garage, to: open}
    conditions: {condition: state, entity_id: cover.garage, state: open, for: {minutes: 10}}
  against a numeric trigger:
    triggers: {trigger: numeric_state, entity_id: sensor.house_power, above: 3000}
    conditions: {condition: numeric_state, entity_id: sensor.house_power, below: 2000}
  against a time trigger:
    triggers: {trigger: time, at: "07:00:00"}
    conditions: {condition: time, after: "08:00:00", before: "22:00:00"}
  dark before sunset:
    triggers: {trigger: sun, event: sunset, offset: "-00:45:00"}
    conditions: {condition: state, entity_id: sun.sun, state: below_horizon}
  against the new state:
    triggers: {trigger: state, entity_id: lock.front_door, to: locked}
    actions: [{delay: 5}, {condition: "{{ trigger.to_state.state == 'unlocked' }}"}, {delay: 1}]
  against a named trigger:
    triggers: {trigger: light.turned_on, target: {entity_id: light.hall}}
    conditions: {condition: light.is_off, target: {entity_id: light.hall}}
  against a device trigger:
    triggers:
      - trigger: device
        domain: switch
        type: turned_on
        device_id: 4948a8b62077d786518fd3ff9a9b89ee
        entity_id: switch.kettle
    conditions: {condition: state, entity_id: switch.kettle, state: "off"}
  an option against the trigger that it names:
    triggers:
      - {trigger: state, entity_id: light.hall, to: "on", id: lit}
      - {trigger: state, entity_id: light.hall, to: "off", id: dark}
    actions:
      - if: [{condition: trigger, id: lit}, {condition: state, entity_id: light.hall, state: "off"}]
        then: {delay: 1}
  in the zone that was left:
    triggers: {trigger: zone, entity_id: person.ann, zone: zone.home, event: leave}
    conditions: {condition: zone, entity_id: person.ann, zone: zone.home}
  two triggers at once:
    triggers: [{trigger: event, event_type: a, id: a}, {trigger: event, event_type: b, id: b}]
    conditions: [{condition: trigger, id: a}, {condition: trigger, id: b}]
  an option against the automation's condition:
    conditions: {condition: state, entity_id: light.hall, state: "on"}
    actions:
      - choose:
          - conditions: {condition: state, entity_id: light.hall, state: "off"}
            sequence: {delay: 1}
  within an alternative:
    conditions:
      - or:
          - {condition: state, entity_id: light.hall, state: "on"}
          - and: [{condition: time, after: "23:00"}, {condition: time, before: "05:00"}]
  in a script:
    script:
      two_steps:
        alias: Two steps
        sequence:
          - {condition: state, entity_id: light.hall, state: "on"}
          - {condition: state, entity_id: light.hall, state: "off"}
          - delay: 1

shadowed-branch:
  the wider range first:
    actions:
      - choose:
          - {conditions: "{{ states('sensor.house_power') | int(0) < 500 }}", sequence: {delay: 1}}
          - {conditions: "{{ states('sensor.house_power') | int(0) < 100 }}", sequence: {delay: 2}}
  the same test twice:
    actions:
      - choose:
          - {conditions: {condition: state, entity_id: light.hall, state: "on"}, sequence: {delay: 1}}
          - conditions:
              - {condition: time, after: "20:00"}
              - {condition: state, entity_id: light.hall, state: "on"}
            sequence: {delay: 2}
  the same trigger twice:
    triggers: [{trigger: event, event_type: a, id: a}, {trigger: event, event_type: b, id: b}]
    actions:
      - choose:
          - {conditions: {condition: trigger, id: a}, sequence: {delay: 1}}
          - {conditions: {condition: trigger, id: a}, sequence: {delay: 2}}
  later hours after earlier ones:
    actions:
      - choose:
          - {conditions: {condition: time, after: "07:00"}, sequence: {delay: 1}}
          - {conditions: {condition: time, after: "22:00"}, sequence: {delay: 2}}
  the same opaque test twice:
    actions:
      - choose:
          - {conditions: "{{ expand('light.hall') | count > 1 }}", sequence: {delay: 1}}
          - {conditions: "{{ expand('light.hall') | count > 1 }}", sequence: {delay: 2}}
  after an option with no condition:
    actions:
      - choose:
          - {conditions: [], sequence: {delay: 1}}
          - {conditions: {condition: time, after: "22:00"}, sequence: {delay: 2}}
  an else that the trigger rules out:
    triggers: {trigger: state, entity_id: light.hall, to: "on"}
    actions:
      - {if: {condition: state, entity_id: light.hall, state: "on"}, then: {delay: 1}, else: {delay: 2}}

constant-test:
  unequal to one or the other:
    conditions: "{{ states('sensor.house_power') != 'unknown' or states('sensor.house_power') != 'unavailable' }}"
  a chain across midnight:
    conditions: "{{ 22 <= now().hour < 6 }}"
  clock text across midnight:
    conditions: "{{ now().strftime('%H:%M') > '22:00' and now().strftime('%H:%M') < '06:30' }}"
  today_at across midnight:
    conditions: "{{ today_at('22:00') < now() < today_at('06:00') }}"
  an eighth day:
    conditions: "{{ now().weekday() == 7 }}"
  winter in one range:
    template:
      - binary_sensor: {name: Winter, state: "{% set m = now().month %}{{ m >= 11 and m <= 2 }}"}
  a shadowed elif:
    template:
      - sensor:
          name: Load word
          state: >
            {% set watts = states('sensor.house_power') | float(0) %}
            {% if watts > 1000 %}busy{% elif watts > 5000 %}heavy{% else %}calm{% endif %}
  an or of two opposites:
    conditions:
      - or:
          - not: {condition: state, entity_id: sensor.washer_status, state: idle}
          - not: {condition: state, entity_id: sensor.washer_status, state: done}
  a day as either end:
    conditions: {or: [{condition: time, after: "07:00"}, {condition: time, before: "22:00"}]}

futile-trigger:
  from a state to itself:
    triggers: {trigger: state, entity_id: light.hall, from: "on", to: "on"}
  an empty range:
    triggers: {trigger: numeric_state, entity_id: sensor.house_power, above: 10, below: 10}
  a time outside the hours:
    triggers: [{trigger: time, at: "06:00:00"}, {trigger: event, event_type: a}]
    conditions: {condition: time, after: "08:00"}

unreachable-step:
  after stop:
    actions: [{stop: done}, {delay: 1}]
  after a stop in every branch:
    actions:
      - {if: {condition: time, after: "08:00"}, then: {stop: late}, else: {stop: early}}
      - delay: 1
  turning this off:
    actions: [{service: homeassistant.turn_off, entity_id: "{{ this.entity_id }}"}, {delay: 1}]
  a script that turns itself off:
    script:
      quitter:
        alias: Quitter
        sequence: [{action: script.turn_off, target: {entity_id: script.quitter}}, {delay: 1}]

self-trigger:
  its own event:
    mode: queued
    triggers: {trigger: event, event_type: echo}
    actions: {event: echo}
  off and on again:
    mode: restart
    triggers: {trigger: state, entity_id: light.hall, to: "on"}
    actions:
      - {action: light.turn_off, entity_id: light.hall}
      - {action: light.turn_on, entity_id: light.hall}
  a timer that never ends:
    mode: restart
    triggers: {trigger: state, entity_id: light.hall}
    actions:
      - {action: light.turn_on, entity_id: light.hall}
      - delay: 60
      - {action: light.turn_off, entity_id: light.hall}
  counting its own changes:
    counter: {changes: {}}
    automation:
      - id: count_changes
        alias: Count changes
        mode: queued
        triggers: {trigger: state, entity_id: counter.changes}
        actions: {action: counter.increment, entity_id: counter.changes}
  a single script that calls itself:
    script:
      again: {alias: Again, sequence: [{delay: 5}, {action: script.again}]}

unrendered-template:
  in a wait:
    actions: {wait_for_trigger: {trigger: state, entity_id: light.hall, to: "{{ 'on' }}"}}
  in a limit:
    conditions: {condition: numeric_state, entity_id: sensor.house_power, above: "{{ 5 }}"}
  in a scene:
    scene: {name: Dim, entities: {light.hall: {state: "on", brightness: "{{ 40 }}"}}}
  in an event's name:
    actions: {event: "room_{{ now().hour }}"}

unknown-trigger-id:
  a slip within another trigger's branch:
    triggers: {trigger: event, event_type: a, id: a}
    conditions: [{condition: trigger, id: a}, {condition: trigger, id: aa}]

clean:
  a cycle that is meant:
    mode: restart
    triggers: {trigger: event, event_type: tick}
    actions: [{delay: 60}, {event: tick}]
  caution about the date:
    conditions: "{{ now().day < 1 or is_state('light.hall', 'on') }}"
  parked:
    conditions: ["{{ false }}", {condition: state, entity_id: light.hall, state: "on"}]
  night in one time condition, and a part of it:
    conditions:
      - {condition: time, after: "22:00", before: "06:00"}
      - {condition: time, before: "05:00"}
  night as an or:
    conditions: {or: [{condition: sun, after: sunset}, {condition: sun, before: sunrise}]}
  at the very start of the hours:
    triggers: {trigger: time, at: "07:00:00"}
    conditions: {condition: time, after: "07:00:00"}
  sunset and dark:
    triggers: {trigger: sun, event: sunset}
    conditions: [{condition: sun, after: sunset}, {condition: state, entity_id: sun.sun, state: below_horizon}]
  held as long as the trigger:
    triggers: {trigger: state, entity_id: cover.garage, to: open, for: 600}
    conditions: {condition: state, entity_id: cover.garage, state: open, for: {minutes: 10}}
  a change of attributes only:
    triggers: {trigger: state, entity_id: light.hall}
    conditions: {condition: state, entity_id: light.hall, state: "on", for: 60}
  another entity of the trigger:
    triggers: {trigger: state, entity_id: [light.hall, light.porch], to: "on"}
    conditions: {condition: state, entity_id: light.hall, state: "off"}
  after a command:
    triggers: {trigger: state, entity_id: light.hall, to: "on"}
    actions:
      - {action: light.turn_off, entity_id: light.hall}
      - {condition: state, entity_id: light.hall, state: "off"}
      - delay: 1
  after its turn in a queue:
    mode: queued
    triggers: {trigger: state, entity_id: light.hall, to: "on"}
    actions: [{condition: state, entity_id: light.hall, state: "off"}, {delay: 1}]
  until it has changed:
    triggers: {trigger: state, entity_id: cover.garage, to: open}
    actions:
      - repeat:
          sequence: {delay: 60}
          until: {condition: state, entity_id: cover.garage, state: closed}
  a disabled opposite:
    conditions:
      - {condition: state, entity_id: light.hall, state: "on"}
      - {condition: state, entity_id: light.hall, state: "off", enabled: false}
  the branch of a disabled trigger:
    triggers:
      - {trigger: event, event_type: a, id: a}
      - {trigger: event, event_type: b, id: b, enabled: false}
    actions:
      - choose:
          - {conditions: {condition: trigger, id: a}, sequence: {delay: 1}}
          - {conditions: {condition: trigger, id: b}, sequence: {delay: 2}}
        default: {delay: 3}
  neither on nor off:
    actions:
      - choose:
          - {conditions: "{{ is_state('light.hall', 'on') }}", sequence: {delay: 1}}
          - {conditions: "{{ is_state('light.hall', 'off') }}", sequence: {delay: 2}}
          - {conditions: {condition: time, after: "08:00"}, sequence: {delay: 3}}
  a state and an attribute:
    conditions:
      - {condition: state, entity_id: climate.lounge, state: heat}
      - {condition: state, entity_id: climate.lounge, attribute: hvac_action, state: idle}
  a limit that is an entity:
    conditions: {condition: numeric_state, entity_id: sensor.house_power, above: sensor.tou_rate, below: 0}
  a variable that is set again:
    actions:
      - variables: {watts: "{{ states('sensor.house_power') | float(0) }}"}
      - condition: "{{ watts > 100 }}"
      - variables: {watts: "{{ watts / 1000 }}"}
      - condition: "{{ watts < 5 }}"
  hours that are settings:
    variables: {start: 22, end: 6}
    conditions: >
      {{ (start < end and start <= now().hour < end)
         or (start > end and (now().hour >= start or now().hour < end)) }}
  a default that stands for no reading:
    conditions:
      - "{{ states('sensor.house_power') | float(-1) < 0 }}"
      - {condition: state, entity_id: sensor.house_power, state: unavailable}
  the items of a loop:
    conditions: >
      {% set ns = namespace(n=0) %}
      {% for w in [states('light.hall'), states('light.porch')] %}
        {% if w == 'on' %}{% set ns.n = ns.n + 1 %}{% elif w == 'off' %}{% endif %}
      {% endfor %}{{ ns.n > 0 }}
  a stop behind a condition:
    actions:
      - if: {condition: time, after: "08:00"}
        then: [{condition: state, entity_id: light.hall, state: "on"}, {stop: lit}]
        else: {stop: early}
      - delay: 1
  turning itself off last:
    actions: [{delay: 1}, {action: automation.turn_off, entity_id: "{{ this.entity_id }}"}]
  resetting its own trigger:
    mode: restart
    triggers: {trigger: state, entity_id: input_boolean.holiday, to: "on"}
    actions: {action: input_boolean.turn_off, entity_id: input_boolean.holiday}
  a loop that ends:
    conditions: {condition: state, entity_id: input_boolean.holiday, state: "on"}
    actions: {action: switch.toggle, entity_id: switch.kettle}
  a script that restarts itself:
    script:
      ticker:
        alias: Ticker
        mode: restart
        sequence: [{delay: 5}, {action: script.turn_on, entity_id: script.ticker}]
  templates where they are rendered:
    triggers:
      - {trigger: state, entity_id: light.hall, to: "on", for: {minutes: "{{ 2 + 3 }}"}}
      - {trigger: event, event_type: "{{ 'a' }}"}
  run by another automation:
    automation:
      - id: run_by_another
        alias: Run by another
        triggers: {trigger: state, entity_id: light.hall, to: "on"}
        actions: {if: "{{ is_state('light.hall', 'on') }}", then: {delay: 1}, else: {delay: 2}}
      - id: runs_another
        alias: Runs another
        triggers: {trigger: event, event_type: a}
        actions: {action: automation.trigger, entity_id: automation.run_by_another}
