"""Formats that one project defines for itself: CLIP, llama2.c, OpenNMT, RWKV and YouTokenToMe."""
