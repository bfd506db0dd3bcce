"""Upheld"""
