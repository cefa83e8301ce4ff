package croupier;

import com.google.protobuf.Message;
import croupier.v1.ApplyRequest;
import croupier.v1.ApplyResponse;
import croupier.v1.ExpandRequest;
import croupier.v1.ExpandResponse;
import croupier.v1.Expansion;
import croupier.v1.Outcome;
import croupier.v1.PlayOutOptions;
import croupier.v1.PlayOutRequest;
import croupier.v1.PlayOutResponse;
import croupier.v1.Position;
import croupier.v1.SampleRequest;
import croupier.v1.SampleResponse;
import croupier.v1.Turn;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.protobuf.ProtoUtils;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Plays games on by the real rules, from what a turn shows. Its methods throw, with the reason, if
 * a request cannot be met.
 */
public final class Simulator {
  /** Whether each turn must come with the game's history, which the simulator needs. */
  static volatile boolean isStarted;

  private final Channel channel;
  private final String token;

  /** Starts the simulator as a child of this process. Do so before the bot is run. */
  public Simulator() {
    String python = System.getenv().getOrDefault("CROUPIER_PYTHON", "python3");
    ProcessBuilder command = new ProcessBuilder(python, "-P", "-m", "tournaments.simulator");
    try {
      String line =
          command.redirectError(ProcessBuilder.Redirect.INHERIT).start().inputReader().readLine();
      if (line == null) {
        throw new IOException("it did not start");
      }
      channel = Stream.channel(line.split(" ")[0], false);
      token = line.split(" ")[1];
    } catch (IOException error) {
      throw new UncheckedIOException("the simulator failed", error);
    }
    isStarted = true;
  }

  /** Plays moves out to the end of the game, in many guesses at the hidden cards. */
  public List<Outcome> playOut(Turn turn, PlayOutOptions.Builder options) {
    var request =
        PlayOutRequest.newBuilder().setWelcome(Stream.welcome).setTurn(turn).setOptions(options);
    return call("PlayOut", request.build(), PlayOutResponse.getDefaultInstance()).getOutcomesList();
  }

  /** Returns the game at this turn, with the hidden cards dealt as they could be. */
  public Position sample(Turn turn, int seed) {
    var request = SampleRequest.newBuilder().setWelcome(Stream.welcome).setTurn(turn).setSeed(seed);
    return call("Sample", request.build(), SampleResponse.getDefaultInstance()).getPosition();
  }

  /** Returns the position after the moves with these texts. */
  public Position apply(Position position, String... moves) {
    var request =
        ApplyRequest.newBuilder().setPosition(position.getId()).addAllMoves(List.of(moves));
    return call("Apply", request.build(), ApplyResponse.getDefaultInstance()).getPosition();
  }

  /** Tries the moves of many positions in one call. */
  public List<Expansion> expand(ExpandRequest request) {
    return call("Expand", request, ExpandResponse.getDefaultInstance()).getExpansionsList();
  }

  private <Q extends Message, R extends Message> R call(String name, Q request, R empty) {
    MethodDescriptor<Q, R> method =
        MethodDescriptor.newBuilder(ProtoUtils.marshaller(request), ProtoUtils.marshaller(empty))
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("croupier.v1.Simulator/" + name)
            .build();
    CompletableFuture<R> response = new CompletableFuture<>();
    ClientCall<Q, R> call = channel.newCall(method, CallOptions.DEFAULT);
    call.start(
        new ClientCall.Listener<R>() {
          @Override
          public void onMessage(R message) {
            response.complete(message);
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            response.completeExceptionally(status.asRuntimeException());
          }
        },
        Stream.withToken(token));
    call.request(1);
    call.sendMessage(request);
    call.halfClose();
    return response.join();
  }
}
