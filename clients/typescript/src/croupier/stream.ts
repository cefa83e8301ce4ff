/** The stream to the referee. */

import { Client, credentials, Metadata } from "@grpc/grpc-js";
import { PlayRequest, PlayResponse, type Turn, type Welcome } from "../generated/referee.js";

/** What the parts of the client share. There is no welcome in a unit test. */
export const session = {
  welcome: undefined as Welcome | undefined,
  wantsHistory: false,
  notes: new WeakMap<Turn, string>(),
};

export function dial(address: string, options: object = {}): Client {
  return new Client(address, credentials.createInsecure(), {
    ...options,
    "grpc.enable_http_proxy": 0,
    "grpc.enable_retries": 0,
    "grpc.max_receive_message_length": 64 << 20,
  });
}

export function withToken(token: string): Metadata {
  const metadata = new Metadata();
  metadata.set("authorization", `Bearer ${token}`);
  return metadata;
}

export function fail(reason: string): never {
  console.error(`cannot join the referee: ${reason}`);
  process.exit(1);
}

export function connect() {
  const { CROUPIER_ADDRESS: address, CROUPIER_TOKEN: token } = process.env;
  if (!address || !token) {
    fail("CROUPIER_ADDRESS and CROUPIER_TOKEN are not set: try `croupier play`");
  }
  // Pings notice a connection that has died in silence, as when a laptop sleeps.
  const pings = { "grpc.keepalive_time_ms": 10_000, "grpc.keepalive_timeout_ms": 20_000 };
  const client = dial(address, process.env.CROUPIER_KEEPALIVE === "0" ? {} : pings);
  const stream = client.makeBidiStreamRequest(
    "/croupier.v1.Referee/Play",
    (request: PlayRequest) => Buffer.from(PlayRequest.encode(request).finish()),
    (bytes: Buffer) => PlayResponse.decode(bytes),
    withToken(token),
  );
  const responses: AsyncIterator<PlayResponse> = stream[Symbol.asyncIterator]();
  let gone: Error | undefined;
  let sent = () => {};
  stream.on("error", (error) => {
    gone = error;
  });
  stream.on("status", () => {
    gone ??= new Error("the stream ended");
    sent();
  });
  return {
    /** The next message, or why there is none. */
    receive: (): Promise<PlayResponse | Error> =>
      responses.next().then(
        ({ value }) => value ?? new Error("the stream ended"),
        (error) => error,
      ),
    /** Resolves once the message has left, since a bot that is thinking blocks all I/O. */
    send: (request: PlayRequest) =>
      new Promise<void>((resolve) => {
        sent = resolve;
        if (gone) resolve();
        else stream.write(request, () => setImmediate(resolve));
      }),
    close: () => client.close(),
  };
}
