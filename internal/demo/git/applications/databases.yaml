apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: databases, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform.git", path: databases}
  destination: {server: "https://kubernetes.default.svc", namespace: shop}
  syncPolicy:
    automated: {selfHeal: true}
