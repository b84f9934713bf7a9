// Print each action: npm install zeromq, then node subscriber.js [ENDPOINT]
const { Subscriber } = require("zeromq");

async function main(endpoint = "tcp://127.0.0.1:5556") {
  const socket = new Subscriber();
  socket.connect(endpoint);
  socket.subscribe("action/", "status/");

  for await (const [, body] of socket) {
    const message = JSON.parse(body.toString());
    if (message.type === "action") console.log(`person ${message.person}: ${message.label}`);
    else if (message.state === "ended") break;
  }
  socket.close();
}

main(process.argv[2]);
