package etcd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// Connection is how to reach etcd, in etcdctl's terms.
type Connection struct {
	Endpoints                             []string
	CACert, Cert, Key                     string
	User, Password                        string
	InsecureTransport, InsecureSkipVerify bool
	// DialTimeout bounds connecting to a member and asking about its health.
	DialTimeout, KeepAliveTime, KeepAliveTimeout time.Duration
}

// Skipped is an endpoint that was not used, and why.
type Skipped struct {
	Endpoint string
	Cause    error
}

// member is an endpoint that has been asked about its health. Calls go to etcd's gRPC services directly, because the
// client's own wait for a connection until the deadline, and then tell of the deadline and not of the refusal.
type member struct {
	endpoint string
	client   *clientv3.Client
	token    string
	// status is nil if it cannot give a snapshot at all. fault is nil if it is healthy.
	status     *pb.StatusResponse
	fault      error
	clusterUID string
}

func (c *Connection) config() (*clientv3.Config, error) {
	for i, endpoint := range c.Endpoints {
		if endpoint == "" || strings.Contains(endpoint, "@") && !strings.HasPrefix(endpoint, "unix") {
			return nil, fmt.Errorf("endpoint %d is empty or holds a user; credentials go in --user or ETCDCTL_USER", i+1)
		}
	}
	config, err := clientv3.NewClientConfig(&clientv3.ConfigSpec{
		KeepAliveTime: c.KeepAliveTime, KeepAliveTimeout: c.KeepAliveTimeout,
		Secure: &clientv3.SecureConfig{Cacert: c.CACert, Cert: c.Cert, Key: c.Key, InsecureTransport: c.InsecureTransport, InsecureSkipVerify: c.InsecureSkipVerify},
	}, zap.NewNop())
	if err != nil {
		return nil, fmt.Errorf("read the files of --cacert, --cert and --key: %w", err)
	}
	// A fixed window spares the pings by which gRPC would find one, and bounds what waits in memory.
	config.Logger, config.DialOptions = zap.NewNop(), []grpc.DialOption{
		grpc.WithInitialWindowSize(4 << 20), grpc.WithInitialConnWindowSize(4 << 20), grpc.WithReadBufferSize(256 << 10),
	}
	return config, nil
}

// probe returns a member whose connection lasts as long as ctx.
func (c *Connection) probe(ctx context.Context, config clientv3.Config, endpoint string) *member {
	m := &member{endpoint: endpoint}
	config.Endpoints, config.Context = []string{endpoint}, ctx
	if m.client, m.fault = clientv3.New(config); m.fault != nil {
		return m
	}
	context.AfterFunc(ctx, func() { _ = m.client.Close() })
	ctx, cancel := context.WithTimeout(ctx, c.DialTimeout)
	defer cancel()
	if err := m.examine(ctx, c.User, c.Password); err != nil {
		m.fault = plainly(err)
	}
	return m
}

func (m *member) authorized(ctx context.Context) context.Context {
	if m.token == "" {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, rpctypes.TokenFieldNameGRPC, m.token)
}

func (m *member) examine(ctx context.Context, user, password string) error {
	conn := m.client.ActiveConnection()
	if user != "" {
		granted, err := pb.NewAuthClient(conn).Authenticate(ctx, &pb.AuthenticateRequest{Name: user, Password: password})
		if err != nil && !errors.Is(rpctypes.Error(err), rpctypes.ErrAuthNotEnabled) {
			return err
		}
		m.token = granted.GetToken()
	}
	ctx = m.authorized(ctx)
	state, err := pb.NewMaintenanceClient(conn).Status(ctx, &pb.StatusRequest{})
	if err != nil {
		return err
	} else if state.IsLearner {
		return errors.New("it is a learner, which gives no snapshot")
	}
	kv := pb.NewKVClient(conn)
	for _, prefix := range []string{"/registry", "/kubernetes.io"} {
		found, err := kv.Range(ctx, &pb.RangeRequest{Key: []byte(prefix + "/namespaces/kube-system"), Serializable: true})
		if err != nil {
			return err
		} else if len(found.Kvs) > 0 {
			namespace, _ := decodeObject(found.Kvs[0].Value)
			m.clusterUID = string(namespace.UID)
			break
		}
	}
	m.status = state
	// NOSPACE is no fault here: a full database is whole, and wants saving before anyone mends it.
	corrupt := func(alarm string) bool {
		return strings.Contains(alarm, "CORRUPT") && strings.Contains(alarm, fmt.Sprint(state.Header.GetMemberId()))
	}
	if slices.ContainsFunc(state.Errors, corrupt) {
		return errors.New("it has a CORRUPT alarm")
	} else if state.Leader == 0 {
		return errors.New("it has no leader, so its data may be old")
	}
	// A linearizable read returns only once the member has all that a quorum has agreed on.
	current, err := kv.Range(ctx, &pb.RangeRequest{Key: []byte("health"), CountOnly: true})
	if err != nil {
		return fmt.Errorf("it cannot confirm with a quorum that its data is current: %w", plainly(err))
	}
	m.status.Header = current.Header
	return nil
}

// plainly takes gRPC's wrapping off an error, and adds the likely remedy.
func plainly(err error) error {
	rpc, ok := err.(interface{ GRPCStatus() *status.Status }) // one that is wrapped is in plain words already
	if !ok {
		return err
	} else if rpc.GRPCStatus().Code() == codes.DeadlineExceeded {
		return errors.New("no answer within --dial-timeout")
	}
	text := rpc.GRPCStatus().Message()
	if _, inner, ok := strings.Cut(text, `desc = "`); ok {
		text = strings.ReplaceAll(strings.TrimSuffix(inner, `"`), `\"`, `"`)
	}
	for _, prefix := range []string{"transport: ", "Error while dialing: ", "authentication handshake failed: ", "etcdserver: "} {
		text = strings.TrimPrefix(text, prefix)
	}
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(text, w) })
	}
	switch {
	case has("x509:"):
		text += "; check --cacert, and that the endpoint is a name in the server's certificate"
	case has("remote error: tls"):
		text += "; check --cert and --key"
	case has("does not look like a TLS handshake"):
		text += "; try http://"
	case has("HTTP/1.1 header"):
		text = "it does not speak gRPC; is this the client port?"
	case has("server preface", "connection reset", "broken pipe"):
		text += "; if it serves TLS, use https:// with --cacert, --cert and --key"
	case has("user name is empty", "permission denied"):
		text += "; a snapshot needs --user with the root role"
	}
	return errors.New(text)
}
