blueprint: {name: Dim, domain: automation}
triggers: {trigger: event, event_type: dim}
actions: {action: light.turn_on, data: {brightness_pct: 10}}
