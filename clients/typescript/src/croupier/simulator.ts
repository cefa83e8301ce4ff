/** The simulator, which has the rules of every game. */

import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Client } from "@grpc/grpc-js";
import * as v1 from "../generated/referee.js";
import { dial, session, withToken } from "./stream.js";

/** Plays games on by the real rules, from what a turn shows. A request that cannot be met throws. */
export class Simulator {
  private constructor(
    private readonly client: Client,
    private readonly token: string,
  ) {}

  /** Starts the simulator as a child of this process. Call it before `run`. */
  static async start(): Promise<Simulator> {
    const python = process.env.CROUPIER_PYTHON ?? "python3";
    const child = spawn(python, ["-P", "-m", "tournaments.simulator"], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    for await (const line of createInterface(child.stdout)) {
      // The simulator must not keep this process alive. It ends when this process does.
      for (const handle of [child, child.stdin as Socket, child.stdout as Socket]) handle.unref();
      session.wantsHistory = true;
      const [address, token] = line.split(" ");
      return new Simulator(dial(address), token);
    }
    throw new Error("the simulator did not start");
  }

  /** Plays moves out to the end of the game, in many guesses at the hidden cards. */
  async playOut(turn: v1.Turn, given: Partial<v1.PlayOutOptions> = {}): Promise<v1.Outcome[]> {
    const options = { ...v1.PlayOutOptions.decode(new Uint8Array()), ...given };
    const request = v1.PlayOutRequest.encode({ welcome: session.welcome, turn, options });
    return v1.PlayOutResponse.decode(await this.call("PlayOut", request.finish())).outcomes;
  }

  /** Returns the game at this turn, with the hidden cards dealt as they could be. */
  async sample(turn: v1.Turn, seed: number): Promise<v1.Position> {
    const request = v1.SampleRequest.encode({ welcome: session.welcome, turn, seed });
    return v1.SampleResponse.decode(await this.call("Sample", request.finish()))
      .position as v1.Position;
  }

  /** Returns the position after the moves with these texts. */
  async apply(position: v1.Position, ...moves: string[]): Promise<v1.Position> {
    const request = v1.ApplyRequest.encode({ position: position.id, moves });
    return v1.ApplyResponse.decode(await this.call("Apply", request.finish()))
      .position as v1.Position;
  }

  /** Tries the moves of many positions in one call. */
  async expand(
    positions: v1.Position[],
    options: Partial<v1.PlayOutOptions> = {},
    onlyOutcomes = false,
  ): Promise<v1.Expansion[]> {
    const request = v1.ExpandRequest.encode({
      positions: positions.map(({ id }) => id),
      options: { ...v1.PlayOutOptions.decode(new Uint8Array()), ...options },
      onlyOutcomes,
    });
    return v1.ExpandResponse.decode(await this.call("Expand", request.finish())).expansions;
  }

  private call(method: string, request: Uint8Array): Promise<Buffer> {
    const same = (bytes: Buffer) => bytes;
    return new Promise((resolve, reject) =>
      this.client.makeUnaryRequest(
        `/croupier.v1.Simulator/${method}`,
        same,
        same,
        Buffer.from(request),
        withToken(this.token),
        (error, response) => (response ? resolve(response) : reject(error)),
      ),
    );
  }
}
