"""Print each action, with nothing but pyzmq: python plain_pyzmq.py [ENDPOINT]"""

import json
import sys

import zmq

with zmq.Context() as context, context.socket(zmq.SUB) as socket:
    socket.connect(sys.argv[1] if len(sys.argv) > 1 else "tcp://127.0.0.1:5556")
    socket.subscribe("action/")  # Or "action/wave/" for one label.
    socket.subscribe("status/")

    while True:
        topic, body = socket.recv_multipart()
        message = json.loads(body)
        if message["type"] == "action":
            print(f"person {message['person']}: {message['label']}", flush=True)
        elif message["state"] == "ended":
            break
