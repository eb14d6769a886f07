"""Stands in for a speech recogniser on /heard, with the type that its argument names.

Each line of its input is a JSON list, with the fields of each message to publish.
"""

import importlib
import json
import sys
import time

import rclpy

package, _, name = sys.argv[1].split("/")
kind = getattr(importlib.import_module(f"{package}.msg"), name)
rclpy.init()
node = rclpy.create_node("recogniser")
publisher = node.create_publisher(kind, "/heard", 10)
while not publisher.get_subscription_count():
    time.sleep(0.05)
print("Ready", flush=True)
for line in sys.stdin:
    for fields in json.loads(line):
        publisher.publish(kind(**fields))
node.destroy_node()
rclpy.shutdown()
