export function showShare(share: number | null): string {
  return share === null ? '-' : share.toFixed(2);
}

export function showInterval(interval: readonly [number, number] | null): string {
  return interval ? interval.map(showShare).join(' to ') : '-';
}
