package croupier;

import croupier.v1.Answer;
import croupier.v1.Answers;
import croupier.v1.Hello;
import croupier.v1.PlayRequest;
import croupier.v1.PlayResponse;
import croupier.v1.Turn;
import croupier.v1.Welcome;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioSocketChannel;
import io.grpc.netty.shaded.io.netty.util.concurrent.DefaultThreadFactory;
import io.grpc.protobuf.ProtoUtils;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The stream to the referee, as blocking calls. */
final class Stream extends ClientCall.Listener<PlayResponse> {
  private static final MethodDescriptor<PlayRequest, PlayResponse> PLAY =
      MethodDescriptor.newBuilder(
              ProtoUtils.marshaller(PlayRequest.getDefaultInstance()),
              ProtoUtils.marshaller(PlayResponse.getDefaultInstance()))
          .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
          .setFullMethodName("croupier.v1.Referee/Play")
          .build();

  /** What the referee said when this process joined it. It is empty in a unit test. */
  static volatile Welcome welcome = Welcome.getDefaultInstance();

  private final BlockingQueue<Optional<PlayResponse>> inbox = new LinkedBlockingQueue<>();
  private final ClientCall<PlayRequest, PlayResponse> call;
  private volatile Status status;

  private Stream(Channel channel) {
    call = channel.newCall(PLAY, CallOptions.DEFAULT);
  }

  /** Connects to the referee named by the environment, or exits saying why not. */
  static Stream join(Hello hello) {
    String address = System.getenv("CROUPIER_ADDRESS");
    String token = System.getenv("CROUPIER_TOKEN");
    if (address == null || token == null) {
      fail("CROUPIER_ADDRESS and CROUPIER_TOKEN are not set: try `croupier play`");
    }
    // Load these classes now, and not on the clock.
    Turn.newBuilder().addMoves(croupier.v1.Move.getDefaultInstance()).build();
    Answers.newBuilder().addAnswersBuilder().build();

    boolean pings = !"0".equals(System.getenv("CROUPIER_KEEPALIVE"));
    Stream stream = new Stream(channel(address, pings));
    stream.call.start(stream, withToken(token));
    stream.call.request(Integer.MAX_VALUE);
    stream.call.sendMessage(PlayRequest.newBuilder().setHello(hello).build());
    PlayResponse first = stream.receive();
    if (first == null) {
      fail(stream.status.getDescription());
    }
    welcome = first.getWelcome();
    return stream;
  }

  static Metadata withToken(String token) {
    Metadata headers = new Metadata();
    headers.put(
        Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + token);
    return headers;
  }

  private static void fail(String reason) {
    System.err.println("cannot join the referee: " + reason);
    System.exit(1);
  }

  /** A socket address, unlike a name, is never sent through a proxy. */
  static Channel channel(String address, boolean pings) {
    NettyChannelBuilder builder;
    if (address.startsWith("unix:")) {
      builder =
          NettyChannelBuilder.forAddress(UnixDomainSocketAddress.of(address.substring(5)))
              .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
              .withOption(ChannelOption.SO_KEEPALIVE, null);
    } else {
      URI uri = URI.create("tcp://" + address);
      builder =
          NettyChannelBuilder.forAddress(new InetSocketAddress(uri.getHost(), uri.getPort()))
              .channelType(NioSocketChannel.class);
    }
    // Pings notice a connection that has died in silence, as when a laptop sleeps.
    if (pings) {
      builder.keepAliveTime(10, TimeUnit.SECONDS).keepAliveTimeout(20, TimeUnit.SECONDS);
    }
    return builder
        .eventLoopGroup(
            new MultiThreadIoEventLoopGroup(
                1, new DefaultThreadFactory("stream", true), NioIoHandler.newFactory()))
        .overrideAuthority("localhost")
        .usePlaintext()
        .directExecutor()
        .disableRetry()
        .maxInboundMessageSize(64 << 20)
        .build();
  }

  synchronized void send(List<Answer> answers) {
    call.sendMessage(
        PlayRequest.newBuilder().setAnswers(Answers.newBuilder().addAllAnswers(answers)).build());
  }

  /** Returns the next message, or null once the referee has gone away. */
  PlayResponse receive() {
    try {
      return inbox.take().orElse(null);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      return null;
    }
  }

  @Override
  public void onMessage(PlayResponse response) {
    inbox.add(Optional.of(response));
  }

  @Override
  public void onClose(Status closedWith, Metadata trailers) {
    status = closedWith;
    inbox.add(Optional.empty());
  }
}
