blueprint: {name: Call, domain: automation, input: {light: }}
triggers: {trigger: event, event_type: call}
actions: {action: light.turn_on, target: {entity_id: !input light}, data: {brightness_pct: 40}}
