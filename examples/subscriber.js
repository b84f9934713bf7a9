// Print each action: npm install, then node subscriber.js [ENDPOINT]
import { Subscriber } from "zeromq";

const socket = new Subscriber();
socket.connect(process.argv[2] ?? "tcp://127.0.0.1:5556");
socket.subscribe("action/", "status/");

for await (const [, body] of socket) {
  const message = JSON.parse(body.toString());
  if (message.type === "action") console.log(`person ${message.person}: ${message.label}`);
  else if (message.state === "ended") break;
}
socket.close();
