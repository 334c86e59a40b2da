counter: {heard: }
mqtt:
  sensor: {name: Level, state_topic: tank, availability_topic: status}
automation:
  triggers: {trigger: mqtt, topic: tank}
  actions: {action: counter.increment, entity_id: counter.heard}
